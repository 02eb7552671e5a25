import { render } from 'preact';
import './styles/base.css';

render(<h1>Lapse</h1>, document.body);
