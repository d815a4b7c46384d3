"""Reading tables of cluster labels, whether clustrobust or another tool wrote them."""
