"""The response model: single answers from models' scores, participants and items."""
