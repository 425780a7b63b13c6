/* Where the executable's own code lies, as opposed to its libraries and its device image. */
#ifndef LAYERS_PROGRAM_H
#define LAYERS_PROGRAM_H

#include <link.h>
#include <stdint.h>

static uintptr_t program_base, program_end;

static int note_program(struct dl_phdr_info *module, size_t size, void *unused) {
  program_base = module->dlpi_addr;
  for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
       part++)
    if (part->p_type == PT_LOAD) program_end = program_base + part->p_vaddr + part->p_memsz;
  return 1; /* The executable comes first. */
}

__attribute__((constructor)) static void find_program(void) {
  dl_iterate_phdr(note_program, NULL);
}

static int is_in_program(const void *code) {
  return (uintptr_t)code >= program_base && (uintptr_t)code < program_end;
}

/* The address of the call that returns to `code`, as a symbolizer wants it, or 0. */
static unsigned long locate_call(const void *code) {
  return is_in_program(code) ? (uintptr_t)code - program_base - 1 : 0;
}

#endif
