/* Starts libomptarget for a lowered program that calls its routines but registers no image. */
void __tgt_rtl_init(void) __attribute__((weak)); /* Older releases start when they are loaded. */

__attribute__((constructor)) static void start_runtime(void) {
  if (__tgt_rtl_init) __tgt_rtl_init();
}
