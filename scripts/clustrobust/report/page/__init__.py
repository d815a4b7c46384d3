"""The page report.html. `build.render` writes it from templates/, styles/ and scripts/."""
