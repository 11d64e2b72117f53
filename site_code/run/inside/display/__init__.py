"""What a page shows beside printed text: values, figures and charts, as outputs."""
