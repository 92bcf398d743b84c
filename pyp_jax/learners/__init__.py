"""The models, made of engines, behind one interface."""
