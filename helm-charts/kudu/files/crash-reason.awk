# Reads Kudu's log to its end, and prints the lines that say why it stopped.

# Whatever follows the first fatal line or signal is a stack trace, or another thread.
fatal != "" { next }
/^F[0-9]+ / || /^\*\*\* SIG/ { fatal = $0; next }

# Kudu lists these after it has refused a locked flag.
/^W[0-9]+ .*\] Enabled [a-z]+ flag: / { next }

# Errors count only if nothing ordinary was logged after them.
/^[IW][0-9]+ / { errors = ""; last = ""; next }
/^E[0-9]+ / || /^ERROR/ { if (length(errors) < 1500) errors = errors $0 "\n"; last = ""; next }

# The kudu program prints a failed start's status last, with no prefix.
NF { last = $0 "\n" }

END { printf "%s", substr(fatal != "" ? fatal "\n" : errors last, 1, 3000) }
