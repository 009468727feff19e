"""The attacks on one target node, which `attack_specs.targeted` lists.

Each is a module whose `generate_flips(state)` yields one perturbation at a time, and sees it in
`state` before the next.
"""
