"""How kernels are compiled, and the vector helpers that they share."""
