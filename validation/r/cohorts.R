# A Bioconductor dataset with known classes: its genes x samples, and each sample's class as a number.
suppressMessages(library(arguments[1], character.only = TRUE))
if (arguments[1] == "ALL") {
  data(ALL)
  cohort <- ALL
  classes <- substr(cohort$BT, 1, 1)
} else {
  data(bladderdata)
  cohort <- bladderEset
  classes <- cohort$cancer
}
send("matrix", Biobase::exprs(cohort))
send("classes", as.integer(factor(classes)))
