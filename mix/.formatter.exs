[inputs: ["*.exs", "{lib,test_cases}/**/*.{ex,exs}"]]
