"""The numerical kernels of the attacks: gradients, incremental logits and margin bounds."""
