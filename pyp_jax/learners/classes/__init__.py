"""The parts of the Pitman-Yor learners, which model classes of words."""
