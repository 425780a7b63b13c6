"""Offload lowering: launch blocks and data calls for the host file, and the CUDA file.

`lowering` is the entry. `effects` finds what code does to variables, and `regions` what shape a
target region has.

Host side: `items` reads list items, `maps` turns them into libomptarget's entries, `arguments`
decides how each variable reaches a kernel, `geometry` sizes the launch, and `launches` and `data`
write the blocks.

Device side: `kernels` writes a region, and `cuda_file` what regions refer to. C becomes CUDA C++
in `cuda_types`, `expressions`, `initialisers`, `library` and `statements`. Directives inside a
region are lowered in `constructs`, `loops`, `privates` and `atomics`.
"""
