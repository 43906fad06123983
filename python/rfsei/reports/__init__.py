"""What the reports share: one offline HTML page, CSV that is safe in a spreadsheet, and their folder."""
