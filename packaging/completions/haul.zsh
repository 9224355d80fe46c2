#compdef haul
if ((CURRENT == 2)); then
  compadd -- ${(f)"$(haul words)"}
elif [[ $PREFIX == -* ]]; then
  compadd -- ${(f)"$(haul words -- "$words[2]")"}
else
  _files
fi
