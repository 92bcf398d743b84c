"""The LSTM engine: symbol sequences in, their probabilities out."""
