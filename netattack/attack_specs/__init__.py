"""The registries of attacks: what is known of each one without running it.

They are below `traces`, because a saved attack holds only the name of its method. The code of each
attack is the module of the same name in `attacks.targeted` or `attacks.untargeted`.
"""
