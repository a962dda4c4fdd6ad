"""Steps through one thread of a compiled kernel with pdb."""
