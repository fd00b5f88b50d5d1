scalar = ['_cell_text']
