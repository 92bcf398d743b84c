"""The parts of the rule learners."""
