# Adds up lines of "./FILE:COUNT", and prints "COUNT FILE" for each file that has any.
BEGIN { FS = ":" }
$NF > 0 { totals[substr($0, 3, length($0) - length($NF) - 3)] += $NF }
END { for (file in totals) print totals[file], file }
