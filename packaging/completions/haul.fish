complete -c haul -n __fish_use_subcommand -f -a '(haul words)'
complete -c haul -n 'string match -q -- "-*" (commandline -ct)' -a '(haul words -- (commandline -opc)[2])'
