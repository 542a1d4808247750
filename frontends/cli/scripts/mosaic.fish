# fish completion for mosaic
function __mosaic_complete
    set -l words (commandline -opc)
    set -l partial (commandline -ct)
    for line in (command mosaic __complete $words[2..-1] "$partial" 2>/dev/null)
        if string match -q ':files*' -- $line
            __fish_complete_path "$partial"
        else
            echo $line
        end
    end
end
complete -c mosaic -f -a '(__mosaic_complete)'
