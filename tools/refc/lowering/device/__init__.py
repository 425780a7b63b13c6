"""Lower offloading: launch blocks and data calls for the host file, and the CUDA file.

`offloader` is the entry. `effects` finds what code does to variables, `regions` what shape a
target region has, and `aliases` whether its pointers may overlap.

Host side: `items` reads list items, `maps` turns them into libomptarget's entries, `arguments`
decides how each variable reaches a kernel, `geometry` sizes the launch, and `launches` and `data`
write the blocks.

Device side: `kernels` writes a region, and `cuda_file` what regions refer to. C becomes CUDA C++
in `cuda_types`, `expressions`, `initialisers`, `library` and `statements`. Directives inside a
region are lowered in `constructs`, `loops`, `privates` and `atomics`.
"""
