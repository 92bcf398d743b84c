"""The Pitman-Yor learner, with and without its LSTMs."""
