lang: en
pagetitle: pcalab
format:
  html:
    minimal: true
    document-css: false
    css: theme.css
    embed-resources: true
    # The default would fetch the maths from a CDN when the page is opened.
    html-math-method: {method: katex, url: vendor/katex/}
    self-contained-math: true
    html-table-processing: none
