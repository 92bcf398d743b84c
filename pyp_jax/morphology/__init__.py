"""What a change is, which changes a lexicon has, and the forms that they give a new word."""
