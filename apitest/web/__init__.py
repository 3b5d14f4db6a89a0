"""The live pages. They share their parts with the HTML report, and need only the database."""
