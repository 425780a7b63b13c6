"""Keep each failure in a folder, with a script that shows it without layers.

The case is judged once more while `steps` notes every command. `scripts` turns those into
`repro.sh`, and `folders` runs that script to fill the folder.
"""
