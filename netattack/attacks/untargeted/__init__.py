"""The attacks on the whole network, which `attack_specs.untargeted` lists.

Each is a module whose `generate_flip_batches(config, log)` yields lists of flips. It continues
after the batches that `log` already holds, and sees each new batch in `log` before the next.
"""
