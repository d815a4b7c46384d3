# Kaplan-Meier curves and the log-rank test. `samples` has a row for each: its cluster, time and event.
samples <- setNames(as.data.frame(receive("samples")), c("cluster", "time", "event"))
model <- survival::Surv(time, event) ~ cluster
fit <- survival::survfit(model, samples)
test <- survival::survdiff(model, samples)
send("curves", cbind(fit$time, fit$n.risk, fit$n.event, fit$n.censor, fit$surv, fit$lower, fit$upper))
send("test", cbind(test$n, test$obs, test$exp, summary(fit)$table[, "median"], test$chisq, test$pvalue))
