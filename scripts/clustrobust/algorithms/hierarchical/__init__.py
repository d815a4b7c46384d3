"""What the four linkages share: distances, the tree and its cuts."""
