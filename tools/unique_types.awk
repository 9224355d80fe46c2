# Fails if two headers define a type of one name in one namespace. The linker would take either's
# inline functions for both, without a word.
/^namespace [a-z:_]+ \{/ { space = $2 }
/^(class|struct) [A-Za-z]+ .*\{/ {
  name = space "::" $2
  if (name in first) {
    print FILENAME ": " name " is also defined in " first[name]
    status = 1
  }
  first[name] = FILENAME
}
END { exit status }
