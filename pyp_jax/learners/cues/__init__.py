"""`cues`: Bayesian regression from what a base is like to the change that it takes."""
