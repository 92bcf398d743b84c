"""Lexicons, wugs and judgements, and the files that hold them."""
