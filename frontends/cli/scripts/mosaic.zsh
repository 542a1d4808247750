#compdef mosaic
# zsh completion for mosaic; it needs compinit
_mosaic() {
	local line
	local -a offers
	for line in ${(f)"$(command mosaic __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"}; do
		if [[ $line == :files* ]]; then
			_files
			return
		fi
		offers+=("${${line/$'\t'/:}%:}")
	done
	_describe mosaic offers
}
if [[ $funcstack[1] == _mosaic ]]; then
	_mosaic "$@"
else
	compdef _mosaic mosaic
fi
