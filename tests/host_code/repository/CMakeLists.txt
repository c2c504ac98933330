# Marks the top of the repository.
