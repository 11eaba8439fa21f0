# Completion of drudge for fish. The program says what may come next.
function __drudge_complete
    set -l words (commandline --tokenize --cut-at-cursor --current-process)
    set -l token (commandline --cut-at-cursor --current-token)
    set -l current (string unescape -- "$token")
    set -l option (string match --regex -- '^--[a-z-]+=' "$current")
    if set -q option[1]
        set -a words (string trim --right --chars = -- $option)
        set current (string replace -- $option '' $current)
    end
    for line in (command drudge --complete $words[2..] "$current" 2>/dev/null)
        switch $line
            case :files
                printf '%s\n' "$option"(__fish_complete_path "$current")
            case :folders
                printf '%s\n' "$option"(__fish_complete_directories "$current")
            case '*'
                printf '%s\n' "$option$line"
        end
    end
end
complete --command drudge --erase
complete --command drudge --no-files --arguments '(__drudge_complete)'
