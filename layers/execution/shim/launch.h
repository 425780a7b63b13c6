/* The launch in progress on this thread: the observer writes it, and the grid walker reads it. */
#ifndef LAYERS_LAUNCH_H
#define LAYERS_LAUNCH_H

struct layers_launch {
  int teams;     /* As requested. Zero leaves the choice to the runtime. */
  int threads;
  int arguments; /* How many the kernel receives, with the hidden one if the ABI has it. */
};

const struct layers_launch *layers_current_launch(void);

#endif
