"""The clustering algorithms, one package each, and the code that defines and runs a sweep of any of them."""
