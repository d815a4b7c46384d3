# Times one of the scripts in validation/r. Arguments: its name, its package, then its own arguments.
suppressPackageStartupMessages(library(arguments[2], character.only = TRUE))
timed_script <- paste0(arguments[1], ".R")
arguments <- arguments[-(1:2)]
spent <- system.time(source(timed_script))
send("seconds", c(spent[["user.self"]] + spent[["sys.self"]], spent[["elapsed"]]))
