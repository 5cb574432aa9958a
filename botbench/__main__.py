from botbench.cli.main import main

main()
