package llm

import "testing"

func TestANameTellsASmallModel(t *testing.T) {
	for name, small := range map[string]bool{
		"qwen3:8b": true, "SmolLM3-3B-Q4_K_M.gguf": true, "Qwen/Qwen3-0.6B": true, "SmolLM2-135M-Instruct": true, "gemma-3n-E4B-it": true, "llama3.2:3b-instruct-q8_0": true,
		"Qwen3-30B-A3B": false, "gpt-oss:20b": false, "mixtral:8x7b": false, "gpt-5": false, "MiniMax-M2": false, "glm-4-long-1m": false, "": false,
	} {
		if got := (Model{ID: name}).IsSmall(); got != small {
			t.Errorf("%q: small is %v", name, got)
		}
	}
}
