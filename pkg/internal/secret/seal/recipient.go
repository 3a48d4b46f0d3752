package seal

import (
	"errors"
	"fmt"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// wrapKey returns the age list of a sops block: the data key, encrypted once to each recipient.
func wrapKey(dataKey []byte, recipients []string) (*yaml.Node, error) {
	if len(recipients) == 0 {
		return nil, errors.New("there is no recipient: give the age public key (age1...) of each cluster that must decrypt")
	}
	list := node.Seq()
	seen := map[string]bool{}
	for i, text := range recipients {
		text = strings.TrimSpace(text)
		if seen[text] {
			continue
		}
		seen[text] = true
		wrapped, err := encryptTo(text, dataKey)
		if err != nil {
			// Name the recipient by its position, since text that is not a public key may be a secret.
			return nil, fmt.Errorf("recipient %d of %d: %w", i+1, len(recipients), err)
		}
		list.Content = append(list.Content, node.Map("enc", wrapped, "recipient", text))
	}
	return list, nil
}

func encryptTo(publicKey string, plain []byte) (string, error) {
	recipient, err := parseRecipient(publicKey)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	armored := armor.NewWriter(&out)
	encrypted, err := age.Encrypt(armored, recipient)
	if err != nil {
		return "", err
	}
	_, err = encrypted.Write(plain)
	err = errors.Join(err, encrypted.Close(), armored.Close())
	return out.String(), err
}

// parseRecipient returns errors of its own, because age's errors quote the input, which may be a secret.
func parseRecipient(text string) (age.Recipient, error) {
	if recipient, err := age.ParseX25519Recipient(text); err == nil {
		return recipient, nil
	}
	if recipient, err := age.ParseHybridRecipient(text); err == nil {
		return recipient, nil
	}
	switch upper := strings.ToUpper(text); {
	case strings.Contains(upper, "AGE-SECRET-KEY-"), strings.Contains(upper, "PRIVATE KEY"):
		return nil, errors.New("this is a private key: give the public one (age1...), which `age-keygen -y FILE` prints")
	case strings.HasPrefix(text, "age1"):
		return nil, errors.New("this age public key is mistyped, cut short or a plugin's: give one whole key, as `age-keygen -y FILE` prints it")
	}
	return nil, errors.New("this is not an age public key: give one that starts with age1, as `age-keygen` makes")
}
