# complete.zsh FOLDER TEXT: types the text and a tab into a real zsh, and prints the line.
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -u -D; bitsieve() { print \"got \$* \"end }"
zpty -w shell "$2"$'\t'
zpty -r shell line '*got build*end*'
print -r -- "$line"
zpty -d shell
