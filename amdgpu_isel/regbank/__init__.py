"""Register banks: assigning them, and the classes that they become."""
