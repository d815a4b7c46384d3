"""The cache of compiled kernels, and the SIMD instructions that they use."""
