scalar = ['_text_scan']
