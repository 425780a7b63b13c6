# Compare an output with the right one:  awk -f compare.awk RIGHT FOUND
# <varies> stands for a number, or a line, that differs from run to run. With -v unordered=1 the
# right lines may come in any order, and -v others=1 allows further lines. With -v numeric=1, blanks
# don't count, and numbers may differ by rtol and atol.

function part(line, words) {
  gsub(/0x[0-9a-fA-F]+|[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|<varies>/, " & ", line)
  return split(line, words, " ")
}

function size(number) { return number < 0 ? -number : number }

function is_same(right, found,    count, a, b, i) {
  if (right "" == found "" || right == "<varies>") return 1
  if (!numeric && !index(right, "<varies>")) return 0
  if ((count = part(right, a)) != part(found, b)) return 0
  for (i = 1; i <= count; i++) {
    if (a[i] "" == b[i] "" || a[i] == "<varies>") continue
    if (!numeric || a[i] !~ /^[-+]?\.?[0-9]/ || b[i] !~ /^[-+]?\.?[0-9]/) return 0
    if (a[i] ~ /^0x/ || size(a[i] - b[i]) > atol + rtol * size(a[i])) return 0
  }
  return 1
}

function differ(right, found) {
  print "expected: " right
  print "found:    " found
  exit 1
}

{ sub(/[ \t\r]+$/, "") }
FILENAME == ARGV[1] { right[FNR] = $0; if ($0 != "") rights = FNR; next }
{ found[FNR] = $0; left[$0]++; if ($0 != "") founds = FNR }

END {
  for (i = 1; i <= rights; i++) {
    if (unordered ? left[right[i]]-- < 1 : i > founds || !is_same(right[i], found[i]))
      differ(right[i], unordered || i > founds ? "no such line" : found[i])
  }
  if (founds > rights && !others) differ("no further line", found[rights + 1])
}
