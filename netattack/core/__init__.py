"""The network, its perturbations, and the validation and seeding that all other packages use."""
