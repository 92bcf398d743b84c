"""The minimal-generalisation engine: word pairs in, scored rules out."""
