#compdef postsan
# Zsh completion for postsan. Commands, options and their choices are read from --help.

local postsan=${(Q)words[1]/#\~/$HOME} line name action
local -a lines specs parts

if ((CURRENT == 2)); then
    lines=(${(M)${(f)"$(_call_program commands ${(q)postsan} --help | sed -n '/^Commands:/,/^$/p')"}:#  *})
    specs=(${${lines#  }/ ##/:})
    _describe command specs -- '(--help --version)'
    return
fi

shift words
((CURRENT--))
local rest=${words[(i)--]}
if [[ $words[1] == (link|run) ]] && ((rest < CURRENT)); then
    shift $rest words
    ((CURRENT -= rest))
    _normal
    return
fi

# A description on a line of its own is joined to its option.
local help=$(_call_program options ${(q)postsan} ${(q)words[1]} --help)
lines=(${(M)${(f)${help//$'\n'   /  }}:#  -*})
specs=('--help[Show the options and an example]')
for line in ${lines#  }; do
    parts=(${=${${${line%%  *}%%\[=*}//,}})
    case $parts[-1] in
    -*) action= ;;
    *'|'*) action=":value:(${parts[-1]//|/ })" ;;
    *) action=":${parts[-1]:l}:_files" ;;
    esac
    for name in ${(M)parts:#-*}; do
        [[ $name == --* && -n $action ]] && name+='='
        specs+=("*${name}[${${${${line#*  }## #}//  #/ }//]/\\]}]$action")
    done
done
_arguments -S $specs '*:file:_files'
