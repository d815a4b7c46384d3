"""Reading the files that users have: expression tables, GEO files, single cells, labels and annotation."""
