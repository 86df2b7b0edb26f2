from dsh_lark.cli import main

main(prog_name="dsh-lark")
