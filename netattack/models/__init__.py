"""Everything that is trained, and the defences that it can train behind.

A `Model` (base.py) predicts classes. A `Victim` (victims.py) is a `VictimSpec` with settings. Its
`fit` returns a `VictimFit` (victim_fits.py), which gives the model that has not seen the classes of
the nodes on which it is evaluated.
"""
